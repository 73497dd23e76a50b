package diag

import "path"

// MergeFleets returns one finding for a mistake that several fleets report in a file that they share.
func (l List) MergeFleets() (merged List) {
	type mistake struct {
		Pos
		Reason
		Severity
		value, field string
	}
	first := map[mistake]int{}
	for _, d := range l {
		key := mistake{d.Pos, d.Reason, d.Severity, d.Value, d.Field.String()}
		key.File = path.Join(d.FleetDir, d.File)
		switch i, seen := first[key]; {
		case !seen || d.File == "" || merged[i].FleetDir == d.FleetDir:
			first[key], merged = len(merged), append(merged, d)
		case merged[i].Tenants == nil:
			merged[i] = d
		case d.Tenants != nil:
			merged[i] = merged[i].WithNote("also for %s of fleet %s: %s", Plural(len(d.Tenants), "tenant"), d.Fleet, Some(d.Tenants, 3))
		}
	}
	return merged
}
