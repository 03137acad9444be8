"""The HTTP API and the web page. Like the command, they use the public interface alone."""
