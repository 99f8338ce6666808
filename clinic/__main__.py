import sys


def main() -> int:
    from clinic import cli

    return cli.main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
