"""Files to arrays and back. This package knows no engine and no Qt."""
