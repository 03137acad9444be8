from likewise.engine.exact.candidates import PairRule as PairRule
