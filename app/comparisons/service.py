from app.runtime import Runtime


class Comparisons:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def recover(self) -> None:
        """Start the work that goes on without a request."""
