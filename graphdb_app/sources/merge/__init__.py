"""From the tables of all sources to one graph: identities, references and forgetting."""
