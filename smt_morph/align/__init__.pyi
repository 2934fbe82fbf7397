from .aligner import align as align
from .links import Alignment as Alignment
from .settings import AlignmentSettings as AlignmentSettings
