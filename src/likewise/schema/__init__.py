"""What each column holds, its parsed values and its role."""
