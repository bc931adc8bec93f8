"""From pictures to embeddings, and from embeddings to scores with their intervals."""
