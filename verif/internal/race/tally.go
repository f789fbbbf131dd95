package race

// Tally counts the occasions on which the host really did race the unit.
type Tally struct {
	Undecided        int `json:"requests_with_several_routes"` // the tables changed under them
	OldRoutes        int `json:"requests_on_an_old_route"`     // of those, the ones that only a replaced entry explains
	Mended           int `json:"requests_after_a_mended_leaf"` // which no invalidation had covered
	Contended        int `json:"contended_atomics"`            // a CPU added to the operand while they were in flight
	Records          int `json:"records"`
	Dropped          int `json:"records_dropped"`
	Refused          int `json:"refused_by_a_full_log"`
	Waits            int `json:"waits"` // quiet points with a request waiting on a full log
	Interrupts       int `json:"log_interrupts"`
	DeviceInterrupts int `json:"device_interrupts"`
	Events           int `json:"events"`
	FlushesDone      int `json:"flushes_done"`
	FlushesOther     int `json:"flushes_not_done"`
	BusyDisables     int `json:"busy_disables"` // with requests in flight or on the link
	BusyResets       int `json:"busy_resets"`
}

// Add counts another race in.
func (t *Tally) Add(o Tally) {
	t.Undecided += o.Undecided
	t.OldRoutes += o.OldRoutes
	t.Mended += o.Mended
	t.Contended += o.Contended
	t.Records += o.Records
	t.Dropped += o.Dropped
	t.Refused += o.Refused
	t.Waits += o.Waits
	t.Interrupts += o.Interrupts
	t.DeviceInterrupts += o.DeviceInterrupts
	t.Events += o.Events
	t.FlushesDone += o.FlushesDone
	t.FlushesOther += o.FlushesOther
	t.BusyDisables += o.BusyDisables
	t.BusyResets += o.BusyResets
}
