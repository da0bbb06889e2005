"""`codeowners`: drafting and checking the file from which GitHub and GitLab ask for reviews."""
