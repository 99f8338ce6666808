class ClinicError(Exception):
    """An expected failure. The command line prints it with its cure and exits 2."""

    def __init__(self, message: str, cure: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.cure = cure
