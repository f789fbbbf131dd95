package delivery

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/spec"
)

func TestOnlyABareFlagOnSeveralPathsCompletesEarly(t *testing.T) {
	for _, variant := range TransferVariants {
		for seed, paths := range []int{1, 2, 16} {
			config := worktest.Config(4, paths)
			config.Seed = uint64(seed)
			r, err := Transfers(t.Context(), config, Options{Variant: variant, Count: 21, MinBytes: 1, MaxBytes: 3 * spec.PageSize})
			if err != nil || (r.EarlyShare > 0) != (variant == "flag" && paths > 1) || (r.Interrupts > 0) != (variant == "aa-int") || r.RemoteOps != 3 {
				t.Errorf("%s on %d paths: %+v, %v", variant, paths, r, err)
			}
		}
	}
}

func TestALoggedTransferSavesTheRoundTrip(t *testing.T) {
	run := func(variant string) TransferResult {
		r, err := Transfers(t.Context(), worktest.Config(2, 4), Options{Variant: variant, Count: 8, MinBytes: 64, MaxBytes: 64})
		require.NoError(t, err)
		return r
	}
	logged, acknowledged, ordered := run("aa-poll"), run("ack-notify"), run("one-path")
	assert.Equal(t, ordered.SenderTime, logged.SenderTime)
	assert.GreaterOrEqual(t, acknowledged.Latency-logged.Latency, cluster.Microsecond)
}

func TestAnEarlyCompletionFailsASafeVariant(t *testing.T) {
	run, send, err := startTransfers(worktest.Config(2, 8), Options{Variant: "flag", Count: 8, MinBytes: 512, MaxBytes: 512})
	require.NoError(t, err)
	defer run.cluster.Close()
	run.Variant = "one-path" // too late to get its path
	_, err = run.measure(t.Context(), send)
	assert.ErrorIs(t, err, work.ErrWrong)
}

func mailboxOptions(variant string, count, maxBytes int) MailboxOptions {
	return MailboxOptions{Options: Options{Variant: variant, Count: count, MaxBytes: maxBytes}, MaxPayload: spec.Defaults().MaxPayload}
}

func TestEveryMailboxKeepsOrderWhenFullAndOnlyALogDelaysOthers(t *testing.T) {
	for _, variant := range MailboxVariants {
		for _, maxBytes := range []int{56, 5000} {
			o := mailboxOptions(variant, 40, maxBytes)
			o.Delay, o.Bystander = cluster.Microsecond, true
			r, err := Messages(t.Context(), worktest.Config(5, 16), o)
			fullLog := variant[:2] == "aa" && maxBytes > 56
			if err != nil || (r.Interrupts > 0) != (variant == "aa-int") || (r.Waits > 0) != fullLog || (r.BystanderGet > 10*cluster.Microsecond) != fullLog {
				t.Errorf("%s with up to %d bytes: %+v, %v", variant, maxBytes, r, err)
			}
		}
	}
}

func TestSendersWhoWaitForASlotLeaveTheReceiverItsCore(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	config := worktest.Config(17, 4)
	config.Costs.NIC.Processing = cluster.OnHost
	_, err := Messages(ctx, config, mailboxOptions("rma-slot", 8, 4000))
	require.NoError(t, err)
}

func TestOperationsAndMemoryOfEachMailbox(t *testing.T) {
	for variant, want := range map[string]struct {
		ops    float64
		memory int
	}{"aa-poll": {1, ringBytes + 3*16}, "rma-slot": {2, ringBytes}, "rma-rings": {1.125, 3 * 16 * 64}} {
		r, err := Messages(t.Context(), worktest.Config(4, 1), mailboxOptions(variant, 16, 32))
		require.NoError(t, err, variant)
		assert.Equal(t, want.ops, r.RemoteOps, variant)
		assert.Equal(t, want.memory, r.MemoryBytes, variant)
	}
}

func TestALostRepeatedOrSwappedMessageIsWrong(t *testing.T) {
	for name, instead := range map[string][][]uint64{"lost": {{0}, {}}, "repeated": {{0}, {1, 1}}, "swapped": {{1}, {0}}} {
		m, err := startMessages(worktest.Config(2, 1), mailboxOptions("aa-poll", 2, 100))
		require.NoError(t, err)
		err = m.stream(t.Context(), func(p *cluster.Proc, lane int, nth uint64) (err error) {
			for _, other := range instead[nth] {
				err = errors.Join(err, m.send(p, lane, other))
			}
			return err
		}, new(Result))
		assert.ErrorIs(t, err, work.ErrWrong, name)
		require.NoError(t, m.cluster.Close())
	}
}
