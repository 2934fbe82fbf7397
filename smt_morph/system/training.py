from smt_morph.training import train as train
