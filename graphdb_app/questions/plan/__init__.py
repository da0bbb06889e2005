"""`plan`: the critical path, and what lateness reaches."""
