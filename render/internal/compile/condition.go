package compile

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// Condition is one --select, such as wave=canary or config.memory<2Gi.
type Condition struct {
	Key string
	// Operator is "=", "!=", "<", "<=", ">" or ">=".
	Operator string
	Value    string
}

var conditionSyntax = regexp.MustCompile(`(?s)^(.*?)\s*(!=|<=|>=|=|<|>)\s*(.*)$`)

// ParseCondition reads the argument of --select.
func ParseCondition(text string) (Condition, error) {
	parts := conditionSyntax.FindStringSubmatch(text)
	if parts == nil || parts[1] == "" {
		return Condition{}, fmt.Errorf("--select takes KEY=VALUE, or !=, <, <=, > or >= in place of =, not %q", text)
	}
	c := Condition{parts[1], parts[2], parts[3]}
	if _, ok := c.order(c.Value); c.isOrdering() && !ok {
		return c, fmt.Errorf("--select %q: %s takes a number, a quantity such as 2Gi, or a version", text, c.Operator)
	}
	return c, nil
}

func (c Condition) String() string { return c.Key + c.Operator + c.Value }

func (c Condition) isOrdering() bool { return c.Operator != "=" && c.Operator != "!=" }

// Holds tests a tenant's value, which is nil if it has none. A list is equal to each
// of its items. ok is false for a value that cannot be compared, such as "auto" with 2Gi.
func (c Condition) Holds(value any) (holds, ok bool) {
	items := itemsOf(value)
	if slices.ContainsFunc(items, func(item any) bool { return manifest.Fields(item) != nil }) {
		return false, false
	}
	if !c.isOrdering() {
		return slices.ContainsFunc(items, c.equals) == (c.Operator == "="), true
	}
	for _, item := range items {
		order, isComparable := c.order(item)
		if !isComparable && item != "" {
			return false, false
		}
		holds = holds || isComparable && strings.Contains(c.Operator, string("<=>"[order+1]))
	}
	return holds, true
}

func itemsOf(value any) []any {
	items, isList := value.([]any)
	if !isList && value != nil {
		return []any{value}
	}
	return items
}

// otherLetterCase finds the value that a != was meant to leave out, if the tenants
// have it only in another letter case. The condition would hold for them all.
func (c Condition) otherLetterCase(tenants int, valueOf func(tenant int) any) (meant string, found bool) {
	if c.Operator != "!=" {
		return "", false
	}
	for t := range tenants {
		for _, item := range itemsOf(valueOf(t)) {
			if c.equals(item) {
				return "", false
			} else if strings.EqualFold(plainText(item), c.Value) {
				meant, found = plainText(item), true
			}
		}
	}
	return meant, found
}

// equals compares texts, so that the tag 1.10 is not 1.1. It compares values only for
// a number, a quantity with a unit in a setting, and a version of Kubernetes.
func (c Condition) equals(value any) bool {
	text, isText := value.(string)
	if plainText(value) == c.Value {
		return true
	}
	order, isComparable := c.order(value)
	return isComparable && order == 0 && (!isText || c.Key == "kubeVersion" || IsSettingPath(c.Key) && (hasUnit(text) || hasUnit(c.Value)))
}

// order returns -1, 0 or 1 as a value is below, at or above the condition's.
func (c Condition) order(value any) (order int, isComparable bool) {
	text := plainText(value)
	a, b := quantityOf(text), quantityOf(c.Value)
	// 1.10 is below 1.9 as a number, and above it as a version. Only the key can tell which is meant.
	if _, isText := value.(string); a != nil && b != nil && (!isText || !versionKey.MatchString(c.Key) || hasUnit(text) || hasUnit(c.Value)) {
		return a.Cmp(*b), true
	}
	have, haveErr := c.version(text)
	want, wantErr := c.version(c.Value)
	if haveErr != nil || wantErr != nil {
		return 0, false
	}
	// 1.30 stands for all of its patches.
	switch core, _, _ := strings.Cut(c.Value, "-"); {
	case strings.Count(core, ".") == 0 && want.Prerelease() == "":
		return cmp.Compare(have.Major(), want.Major()), true
	case strings.Count(core, ".") == 1 && want.Prerelease() == "":
		return cmp.Or(cmp.Compare(have.Major(), want.Major()), cmp.Compare(have.Minor(), want.Minor())), true
	}
	return have.Compare(want), true
}

var (
	versionKey = regexp.MustCompile(`(?i)(version|release|tag)$`)
	// The library also takes a unit with no number, and an exponent that takes long to expand.
	quantitySyntax = regexp.MustCompile(`^[-+]?[.0-9]*[0-9][.0-9]*([a-zA-Z]{0,2}|[eE][-+]?[0-9]{1,3})$`)
)

func (c Condition) version(text string) (*semver.Version, error) {
	if c.Key == "release" && text == fleet.Dev {
		return semver.New(math.MaxInt32, 0, 0, "", ""), nil
	}
	if c.Key == "kubeVersion" {
		text, _, _ = strings.Cut(text, "-") // a distribution's suffix makes no pre-release
	}
	return semver.NewVersion(text)
}

// quantityOf returns nil for a text that is no number or quantity.
func quantityOf(text string) *resource.Quantity {
	if quantitySyntax.MatchString(text) {
		if quantity, err := resource.ParseQuantity(text); err == nil {
			return &quantity
		}
	}
	return nil
}

func hasUnit(quantity string) bool { return strings.ContainsAny(quantity, "numkKMGTPE") }

func plainText(value any) string {
	if number, isFloat := value.(float64); isFloat {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
