"""The compiler: kernels, their threads, SIMD and the cache. Only it imports Numba and llvmlite."""
