package spec

// The geometry of the invalidation queue (§invalidation).
const (
	DescriptorBytes = 16
	QueueMinSlots   = 256 // the queue has QueueMinSlots << IQA.QS slots
	MaxAddressMask  = 18  // the largest AM, reported as CAP.MAMV
	MaxIndexMask    = 15  // the largest IecDescIM by index
)

// What all invalidation descriptors share.
var (
	descriptor = layout("DESC", 128, "What all invalidation descriptors share. In each type, bits not listed are reserved.")

	DescType   = descriptor.field("TYPE", 3, 0, "Type, low bits.")
	DescTypeHi = descriptor.field("TYPE_HI", 11, 9, "Type, high bits: 0.")
)

// A descriptor for the context cache.
var (
	contextDescriptor = layout("CTX_DESC", 128, "Descriptor that invalidates the context cache.")

	_          = contextDescriptor.share("TYPE", DescType, "Type, low bits.")
	DescGran   = contextDescriptor.field("GRAN", 5, 4, "Granularity.")
	_          = contextDescriptor.share("TYPE_HI", DescTypeHi, "Type, high bits: 0.")
	DescDID    = contextDescriptor.field("DID", 31, 16, "Domain.")
	CtxDescSID = contextDescriptor.field("SID", 47, 32, "Requester, at device granularity.")
	CtxDescFM  = contextDescriptor.field("FM", 49, 48, "How many of the function number's top bits are left out of the comparison.")
)

// A descriptor for the IOTLB.
var (
	iotlbDescriptor = layout("IOTLB_DESC", 128, "Descriptor that invalidates the IOTLB.")

	_             = iotlbDescriptor.share("TYPE", DescType, "Type, low bits.")
	_             = iotlbDescriptor.share("GRAN", DescGran, "Granularity.")
	_             = iotlbDescriptor.share("TYPE_HI", DescTypeHi, "Type, high bits: 0.")
	_             = iotlbDescriptor.share("DID", DescDID, "Domain.")
	IotlbDescDW   = iotlbDescriptor.field("DW", 6, 6, "Drain writes. The unit always does.")
	IotlbDescDR   = iotlbDescriptor.field("DR", 7, 7, "Drain reads. The unit always does.")
	IotlbDescAM   = iotlbDescriptor.field("AM", 69, 64, "Covers 2^`AM` aligned pages.")
	IotlbDescIH   = iotlbDescriptor.field("IH", 70, 70, "Hint that only leaves changed.")
	IotlbDescAddr = iotlbDescriptor.field("ADDR", 127, 76, "Page number, at page granularity.")
)

// A descriptor for the interrupt entry cache.
var (
	iecDescriptor = layout("IEC_DESC", 128, "Descriptor that invalidates the interrupt entry cache. The unit has no such cache, so it only checks the descriptor.")

	_           = iecDescriptor.share("TYPE", DescType, "Type, low bits.")
	IecDescG    = iecDescriptor.field("G", 4, 4, "0 covers every entry, and 1 those at `IIDX`.")
	_           = iecDescriptor.share("TYPE_HI", DescTypeHi, "Type, high bits: 0.")
	IecDescIM   = iecDescriptor.field("IM", 31, 27, "With `G`, covers 2^`IM` aligned entries, and is at most 15.")
	IecDescIIDX = iecDescriptor.field("IIDX", 47, 32, "Index of an entry.")
)

// A wait descriptor.
var (
	waitDescriptor = layout("WAIT_DESC", 128, "Descriptor that reports when those before it are complete.")

	_            = waitDescriptor.share("TYPE", DescType, "Type, low bits.")
	_            = waitDescriptor.share("TYPE_HI", DescTypeHi, "Type, high bits: 0.")
	WaitDescIF   = waitDescriptor.field("IF", 4, 4, "Set `ICS.IWC` and raise the invalidation event.")
	WaitDescSW   = waitDescriptor.field("SW", 5, 5, "Write `DATA` to `ADDR`.")
	WaitDescFN   = waitDescriptor.field("FN", 6, 6, "Fence. Descriptors always run in order.")
	WaitDescData = waitDescriptor.field("DATA", 63, 32, "The status word.")
	WaitDescAddr = waitDescriptor.field("ADDR", 127, 66, "DW number of the status word.")
)
