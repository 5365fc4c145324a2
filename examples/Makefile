# Rebuilds a paper's figure: theory, with the transition that an experiment finds.
# Changing a setting here reruns the tables, and an interrupted sweep resumes.
SIZE = 400
TRIALS = 20

figure.pdf: theory.dat fit.dat
	dtphase plot $^ -o $@

theory.dat: Makefile
	dtphase curve --delta 0:0.005:1 -o $@

counts.dat: Makefile
	dtphase sweep --size $(SIZE) --delta 0.2:0.2:0.8 --trials $(TRIALS) -o $@

fit.dat: counts.dat
	dtphase fit $< -o $@
