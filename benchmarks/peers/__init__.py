"""Side-by-side benchmarks against other libraries. See docs/evidence/peers.md."""
