package diag

// Reason says which rule a finding is about. It holds none of the user's data,
// so it is the same for every tenant. New takes it from the message's format.
// Only a reason that later code must recognise has a name.
type Reason string

// The reasons that later code recognises.
const (
	// InvalidValue is the API server's refusal of a value that has the right type.
	InvalidValue Reason = "invalid value"
	// UnknownField is a key that the object's kind does not have.
	UnknownField Reason = "unknown field"
	// LiftedHold is a team's attempt to lift a hold that is not its own.
	LiftedHold Reason = "lifted hold"
	// CallsLookup is a chart's question to a cluster, which fleetgen cannot answer.
	CallsLookup Reason = "calls lookup"
	// NotAString is a number or a boolean where text is required.
	NotAString Reason = "not a string"
)
