"""Drawing: data in, text or a picture out."""
