"""The kinds of column. Each file has one: how it is recognised, parsed and compared."""

from likewise.schema.kinds.address import Address
from likewise.schema.kinds.amount import Amount
from likewise.schema.kinds.base import Kind
from likewise.schema.kinds.category import Category
from likewise.schema.kinds.code import Code
from likewise.schema.kinds.coordinate import Coordinate
from likewise.schema.kinds.date import Date
from likewise.schema.kinds.email import Email
from likewise.schema.kinds.name import Name
from likewise.schema.kinds.person import Person
from likewise.schema.kinds.phone import Phone
from likewise.schema.kinds.text import Text

# In the order in which they are tried.
KINDS: dict[str, type[Kind]] = {
    kind.name: kind for kind in (Email, Date, Phone, Coordinate, Amount, Code, Text, Address, Person, Category, Name)
}
