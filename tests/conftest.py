def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold a time, and parallel workers must agree on the names of the tests."""
    return argname if isinstance(val, bytes) else None
