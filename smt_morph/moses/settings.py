from smt_morph.system.moses_settings import MosesSettings as MosesSettings
