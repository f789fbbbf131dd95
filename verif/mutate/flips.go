package mutate

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/internal/flip"
)

// flipChecks are for a unit with parity and flip.RAM. Each flips a bit in every memory that its case reads, one after another.
func flipChecks(p spec.Params, memories []rtlgen.Memory) (checks []check, _ error) {
	const requests = 100
	trials, err := flip.Trials(p, verif.Steady, random.Run{Seed: checkSeed, Requests: requests})
	for i, trial := range trials {
		checks = append(checks, check{trial.Job.Name + ", with flipped bits", func(ctx context.Context, rtl *verif.RTL) (verdict, error) {
			own := trial
			own.RTL = rtl
			cycles, err := flipEach(ctx, own, memories, uint64(i))
			if errors.Is(err, flip.ErrBroken) {
				return verdict{failure: err.Error()}, nil
			}
			return verdict{cycles: cycles}, err
		}})
	}
	return checks, err
}

// flipEach counts the cycles of the sound run once for each flip.
func flipEach(ctx context.Context, trial verif.Trial, memories []rtlgen.Memory, seed uint64) (cycles uint64, _ error) {
	sound, err := flip.Survey(ctx, trial, memories)
	if err != nil {
		return 0, err
	}
	for i, m := range memories {
		if !sound.Reads(m) {
			continue
		}
		if _, err := sound.Try(ctx, sound.Draw(rand.New(rand.NewPCG(seed, uint64(i))), m)); err != nil {
			return 0, err
		}
		cycles += sound.Cycles()
	}
	return cycles, nil
}
