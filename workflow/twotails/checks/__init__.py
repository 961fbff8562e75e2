"""What an audit finds out, each as a function from the evidence to a table."""
