package fieldpath

// Set holds paths, and answers in a time that does not grow with their number.
// The zero Set is empty.
type Set struct {
	isMember bool
	below    map[Step]*Set
}

// Add puts paths in the set.
func (s *Set) Add(paths ...Path) {
	for _, path := range paths {
		at := s
		for _, step := range path {
			step.bracketed = false // only a spelling
			if at.below == nil {
				at.below = map[Step]*Set{}
			}
			if at.below[step] == nil {
				at.below[step] = &Set{}
			}
			at = at.below[step]
		}
		at.isMember = true
	}
}

// Covers reports whether the set has a path, or one above it.
func (s *Set) Covers(path Path) bool {
	at := s.follow(path)
	return at != nil && at.isMember
}

// Overlaps reports whether the set has a path, or one above or below it.
func (s *Set) Overlaps(path Path) bool {
	at := s.follow(path)
	return at != nil && (at.isMember || at.below != nil)
}

// follow stops at the first member on the way.
func (s *Set) follow(path Path) *Set {
	for _, step := range path {
		if s == nil || s.isMember {
			break
		}
		step.bracketed = false
		s = s.below[step]
	}
	return s
}
