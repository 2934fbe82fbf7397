"""`python -m benchmarks.run_varikn TEXT HELD_OUT SCALE ARPA`: the package has no command.

It runs as its manual recommends: three discounts an order, no history across sentences, and a
pruning threshold of twice the growing one. With "" for HELD_OUT it does not tune its discounts.
"""

import sys

from smt_morph.ngram.settings import VARIGRAM_ORDER

if __name__ == "__main__":
    import varikn

    text, held_out, scale, arpa = sys.argv[1:]
    trainer = varikn.VarigramTrainer(True, False)
    trainer.set_datacost_scale(float(scale))
    trainer.set_datacost_scale2(2 * float(scale))
    trainer.set_max_order(VARIGRAM_ORDER)
    trainer.initialize(text, 0, 0, -1, held_out, "<s>", False, "")
    trainer.grow(1)
    trainer.write_file(arpa, True)
