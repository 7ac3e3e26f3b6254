from programs.conftest import serve  # noqa: F401
