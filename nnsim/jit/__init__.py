"""The compiler: kernels, their threads, SIMD and the cache. `docs/compiler.md` explains it."""

LANES = 16  # numbers in one SIMD vector
