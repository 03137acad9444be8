"""From records to vectors whose dot product is their score."""
