import gc
import io
import sys

from clinic.worker import client


def main() -> int:
    argv = sys.argv[1:]
    try:
        if client.is_wanted(argv):
            event = sys.stdin.buffer.read() if argv[0] == "hook" and not sys.stdin.isatty() else b""
            if (status := client.run(argv, event)) is not None:
                return status
            sys.stdin = io.TextIOWrapper(io.BytesIO(event), "utf-8")
        gc.set_threshold(50_000)  # A run builds many records and few cycles.
        from clinic import cli

        return cli.main(argv)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
