package spec

// The geometry of the invalidation queue (§5).
const (
	DescriptorBytes = 16
	QueueMinSlots   = 256 // the queue has QueueMinSlots << IQA.QS slots
	MaxAddressMask  = 18  // the largest AM, reported as CAP.MAMV
	MaxIndexMask    = 15  // the largest IecDescIM by index
)

// Fields that several invalidation descriptors have.
const (
	DescType   Field = 3<<8 + 0
	DescGran   Field = 5<<8 + 4
	DescTypeHi Field = 11<<8 + 9
	DescDID    Field = 31<<8 + 16
)

var descriptor = Layout{"DESC", 128, "What all invalidation descriptors share. In each type, bits not listed are reserved.", []FieldDecl{
	mem("TYPE", DescType, "Type, low bits."),
	mem("TYPE_HI", DescTypeHi, "Type, high bits: 0."),
}}

// Fields of a context-cache descriptor.
const (
	CtxDescSID Field = 47<<8 + 32
	CtxDescFM  Field = 49<<8 + 48
)

var contextDescriptor = Layout{"CTX_DESC", 128, "Descriptor that invalidates the context cache.", []FieldDecl{
	mem("TYPE", DescType, "Type, low bits."),
	mem("GRAN", DescGran, "Granularity."),
	mem("TYPE_HI", DescTypeHi, "Type, high bits: 0."),
	mem("DID", DescDID, "Domain."),
	mem("SID", CtxDescSID, "Requester, at device granularity."),
	mem("FM", CtxDescFM, "How many of the function number's top bits are left out of the comparison."),
}}

// Fields of an IOTLB descriptor.
const (
	IotlbDescDW   Field = 6<<8 + 6
	IotlbDescDR   Field = 7<<8 + 7
	IotlbDescAM   Field = 69<<8 + 64
	IotlbDescIH   Field = 70<<8 + 70
	IotlbDescAddr Field = 127<<8 + 76
)

var iotlbDescriptor = Layout{"IOTLB_DESC", 128, "Descriptor that invalidates the IOTLB.", []FieldDecl{
	mem("TYPE", DescType, "Type, low bits."),
	mem("GRAN", DescGran, "Granularity."),
	mem("TYPE_HI", DescTypeHi, "Type, high bits: 0."),
	mem("DID", DescDID, "Domain."),
	mem("DW", IotlbDescDW, "Drain writes. The unit always does."),
	mem("DR", IotlbDescDR, "Drain reads. The unit always does."),
	mem("AM", IotlbDescAM, "Covers 2^`AM` aligned pages."),
	mem("IH", IotlbDescIH, "Hint that only leaves changed."),
	mem("ADDR", IotlbDescAddr, "Page number, at page granularity."),
}}

// Fields of a descriptor for the interrupt entry cache.
const (
	IecDescG    Field = 4<<8 + 4
	IecDescIM   Field = 31<<8 + 27
	IecDescIIDX Field = 47<<8 + 32
)

var iecDescriptor = Layout{"IEC_DESC", 128, "Descriptor that invalidates the interrupt entry cache. The unit has no such cache, so it only checks the descriptor.", []FieldDecl{
	mem("TYPE", DescType, "Type, low bits."),
	mem("G", IecDescG, "0 covers every entry, and 1 those at `IIDX`."),
	mem("TYPE_HI", DescTypeHi, "Type, high bits: 0."),
	mem("IM", IecDescIM, "With `G`, covers 2^`IM` aligned entries, and is at most 15."),
	mem("IIDX", IecDescIIDX, "Index of an entry."),
}}

// Fields of a wait descriptor.
const (
	WaitDescIF   Field = 4<<8 + 4
	WaitDescSW   Field = 5<<8 + 5
	WaitDescFN   Field = 6<<8 + 6
	WaitDescData Field = 63<<8 + 32
	WaitDescAddr Field = 127<<8 + 66
)

var waitDescriptor = Layout{"WAIT_DESC", 128, "Descriptor that reports when those before it are complete.", []FieldDecl{
	mem("TYPE", DescType, "Type, low bits."),
	mem("TYPE_HI", DescTypeHi, "Type, high bits: 0."),
	mem("IF", WaitDescIF, "Set `ICS.IWC` and raise the invalidation event."),
	mem("SW", WaitDescSW, "Write `DATA` to `ADDR`."),
	mem("FN", WaitDescFN, "Fence. Descriptors always run in order."),
	mem("DATA", WaitDescData, "The status word."),
	mem("ADDR", WaitDescAddr, "DW number of the status word."),
}}
