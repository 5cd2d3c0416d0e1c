"""What is said and drawn about a run. It reads run directories only."""
