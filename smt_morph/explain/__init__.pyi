from .causes import count_causes as count_causes
from .explanation import Explanation as Explanation
from .sentences import explain as explain
