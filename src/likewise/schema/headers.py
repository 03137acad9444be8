"""The column names by which the jobs recognise their inputs.

Whole names are looked up with `first_column`, so the earliest that a table has wins, whatever its case and spacing.
The sets named `..._WORDS` hold single words, to be compared with `name_words`.
"""

# What identifies an item. `id` comes last, because it may number the rows of the file that refers to the items.
ITEM_IDS = ("const", "tconst", "imdb_id", "item", "item_id", "movie_id", "film_id", "product_id", "book_id", "id")
TITLES = ("title", "name", "movie", "film")
TITLE_QUALIFIER_WORDS = {"original", "primary", "english", "alternative", "alternate", "book", "movie", "film"}
AUTHOR_WORDS, DIRECTOR_WORDS = {"author", "authors"}, {"director", "directors"}
# A column with the first of these gives an item's year more surely than one with the second.
YEAR_WORDS = ("year", "date")
# With one of these, a year is not that of the release.
OTHER_YEAR_WORDS = {"rated", "watched", "read", "added", "birth", "end"}
PARTY_WORDS = {"supplier", "vendor", "company", "customer", "client", "payee", "merchant", "employer", "manufacturer"}
TITLE_WORDS = ("title", "name", "headline", "subject")
LINK_WORDS = {"url", "uri", "link", "href", "homepage", "slug", "permalink", "path", "image", "thumbnail", "layout"}
# Who sells or licenses an item says little of what it is like, and a large seller would fill every list.
TRADE_WORDS = {"company", "companies", "studio", "publisher", "distributor", "certificate"}
VECTOR_WORDS = {"embedding", "embeddings", "emb", "vector", "vectors", "vec"}
# The last word in the name of a column that makes its items texts, and of one that only numbers its rows.
BODY_WORDS = {"text", "body", "content", "review", "message", "comment", "article", "question", "answer", "tweet"}
KEY_WORDS = {"id", "uuid", "guid", "key", "index", "row", "unnamed"}
# In the names of a table's first columns, these say that its rows are events.
EVENT_WORDS = {"order", "invoice", "transaction", "txn", "payment", "ticket", "booking", "event", "timestamp"}
# In the name of a column of dates, these say that it has the time of each row's last change.
CHANGE_WORDS = {"updated", "update", "modified", "changed", "edited", "revised"}
# The parts of an address beside its street.
PLACE_WORDS = {
    "city",
    "town",
    "suburb",
    "county",
    "state",
    "province",
    "region",
    "country",
    "zip",
    "zipcode",
    "postcode",
    "postal",
}
# Parts of the name of a column of pictures, as in `thumbnail`.
PICTURE_PATTERN = r"(?i)image|img|picture|photo|poster|cover|thumb"

# A file of ratings.
USERS = (
    *("user", "user_id", "username", "customer", "customer_id", "reviewer", "reviewer_id"),
    *("rater", "viewer", "member", "person"),
)
RATINGS = ("your_rating", "my_rating", "my_score", "rating", "stars", "score")
# Words in the names of a log's columns, also with `id` joined to them. They settle what the values leave open.
USER_WORDS = {
    "user",
    "u",
    "customer",
    "client",
    "visitor",
    "member",
    "reader",
    "listener",
    "session",
    "order",
    "basket",
    "invoice",
}
ITEM_WORDS = {"item", "product", "sku", "article", "movie", "film", "book", "game", "song", "track", "artist"}
RATING_WORDS = {"rating", "stars", "score"}
COUNT_WORDS = {"quantity", "qty", "count", "plays", "hours", "minutes", "views", "clicks"}
SUMMARY_WORDS = {"average", "avg", "mean", "imdb", "ratings", "read", "owned"}  # such a number is no one's rating
TIME_WORDS = {"timestamp", "ts", "date", "datetime"}

# A file of pairs. A review has the columns of `ANSWER_COLUMNS`.
ANSWER_COLUMNS = ("id", "other_id", "label")
LABELS = ("label", "match", "is_match", "is_duplicate", "duplicate", "decision", "correct")
PAIR_RATINGS = ("rating", "relevance", "score", "similarity")

# Queries and their judgements. These may be a search result, where a `product_id` or a `rating` describes the item.
QUERY_IDS = ("query_id", "qid")
QUERY_TEXTS = ("query", "query_text", "text", "question")
DOCUMENT_IDS = ("doc_id", "document_id", "corpus_id", "item_id", "docno", "id")
RELEVANCES = ("relevance", "rel", "relevant", "grade", "label", "score")

# The columns that results add. A source's column with such a name is shown as `shown_NAME`.
RESULT_COLUMNS = ("rank", "score", "margin", "mutual", "why", "user", "group", "keep", "probability")
# Words that people use for the same column, for the hints of `--where`.
SYNONYM_WORDS = (
    {*YEAR_WORDS, "day", "released"},
    {"rating", "score", "vote", "stars"},
    {"length", "runtime", "duration"},
)
