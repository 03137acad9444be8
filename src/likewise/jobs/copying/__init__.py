"""The steps that find shared passages, in order: wording, seeds, chains, edges."""
