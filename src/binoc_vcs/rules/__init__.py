"""The standard pack. It registers through the same entry point as any other."""

from binoc_vcs.rules.across.reviews import MovedRows, SplitOverlap
from binoc_vcs.rules.annotate import Moves, Removals, Reorders
from binoc_vcs.rules.arrays.rules import Arrays, ArrayWriter
from binoc_vcs.rules.compact.merge import CELL_PATTERNS, COLUMN_CHANGES, COLUMN_REORDER, ROW_RUNS
from binoc_vcs.rules.compact.partitions import Partitions
from binoc_vcs.rules.compact.same_change import SameChange
from binoc_vcs.rules.damage.writers import DamageWriter, FailedDownloadWriter
from binoc_vcs.rules.expand.streams import Compressed, Tar
from binoc_vcs.rules.expand.zip import Zip
from binoc_vcs.rules.geo.shapefiles import DbfFile, Shapefile
from binoc_vcs.rules.images.names import Images, SameStem, UnopenedImages
from binoc_vcs.rules.images.writer import ImageWriter
from binoc_vcs.rules.pair.containers import ContainerFromChildren, Root
from binoc_vcs.rules.pair.copies import Copies
from binoc_vcs.rules.pair.declared import Declared
from binoc_vcs.rules.pair.exact import ByHash, ByName
from binoc_vcs.rules.pair.partition import Partition
from binoc_vcs.rules.pair.shards import LoneShards, Shards
from binoc_vcs.rules.pair.similar import SimilarBytes, SimilarTable
from binoc_vcs.rules.parse.columnar import Columnar
from binoc_vcs.rules.parse.delimited import Delimited, DelimitedText
from binoc_vcs.rules.parse.json import Json, JsonLines, JsonShard
from binoc_vcs.rules.parse.parts import EmptyFile, Parts
from binoc_vcs.rules.parse.records import Records
from binoc_vcs.rules.parse.sqlite.database import Sqlite
from binoc_vcs.rules.parse.stats import Statistics
from binoc_vcs.rules.parse.toml import Toml
from binoc_vcs.rules.parse.workbook.sheets import Workbook
from binoc_vcs.rules.parse.xml import Xml
from binoc_vcs.rules.parse.yaml import Yaml
from binoc_vcs.rules.shards.writer import ShardsWriter
from binoc_vcs.rules.table.writer import TableWriter
from binoc_vcs.rules.write.containers import CollectionWriter, ContainerWriter, SqliteWriter
from binoc_vcs.rules.write.document import DocumentWriter
from binoc_vcs.rules.write.files import (
    BytesWriter,
    LinkWriter,
    PartitionWriter,
    PlaceWriter,
    SidecarWriter,
)
from binoc_vcs.rules.write.text import TextWriter
from binoc_vcs.sdk import Pack
from binoc_vcs.version import __version__

PACK = Pack(
    name="binoc",
    version=__version__,
    expand=(Zip(), Tar(), Compressed()),
    parse=(
        Parts(),
        EmptyFile(),
        Delimited(),
        Columnar(),
        Workbook(),
        Sqlite(),
        Statistics(),
        Shapefile(),
        DbfFile(),
        Images(),
        Arrays(),
        JsonLines(),
        JsonShard(),
        Json(),
        Yaml(),
        Toml(),
        Xml(),
        Records(),
        DelimitedText(),
    ),
    pair=(
        Declared(),
        ByHash(),
        ByName(),
        Shards(),
        Copies(),
        SameStem(),
        Partition(),
        LoneShards(),
        SimilarTable(),
        SimilarBytes(),
        ContainerFromChildren(),
        Root(),
    ),
    write=(
        PartitionWriter(),
        ShardsWriter(),
        SidecarWriter(),
        SqliteWriter(),
        CollectionWriter(),
        ContainerWriter(),
        LinkWriter(),
        FailedDownloadWriter(),
        TableWriter(),
        DocumentWriter(),
        ImageWriter(),
        ArrayWriter(),
        TextWriter(),
        BytesWriter(),
        DamageWriter(),
        PlaceWriter(),
    ),
    compact=(
        COLUMN_REORDER,
        COLUMN_CHANGES,
        ROW_RUNS,
        CELL_PATTERNS,
        MovedRows(),
        SplitOverlap(),
        Partitions(),
        SameChange(),
    ),
    annotate=(Moves(), Reorders(), Removals(), UnopenedImages()),
)
