"""The steps that find topics: communities of the neighbour graph, their centres and names, and a map."""
