"""What a reviewer's decisions teach the audit."""
