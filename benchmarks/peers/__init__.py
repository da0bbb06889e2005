"""Side-by-side benchmarks against other libraries. See docs/peers.md."""
