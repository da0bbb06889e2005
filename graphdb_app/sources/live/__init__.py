"""Sources that are given by address. Fetching updates a private copy, which the catalog reads like any export."""
