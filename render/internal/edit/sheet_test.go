package edit

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func isWave(cell string) bool { return strings.EqualFold(cell, "wave") }

func TestASheetReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "tenant,wave\nacme,\"é, 1\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("tenant\twave\r\nacme\té, 1\r\n")
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"Tenant\nName,Q4 \"list\n\n" + clean + ",\n\n",
		"\"TENANT\";\"Wave\"\nacme;é, 1",
		"name , wave\n acme , \"é, 1\"\n",
	} {
		s, findings := readSheet("a.csv", []byte(text), isWave)
		if findings != nil || len(s.rows) != 1 || s.tenantColumn != 0 || !reflect.DeepEqual(s.rows[0].cells, []string{"acme", "é, 1"}) {
			t.Errorf("%q: got %+v and %v", text, s, findings)
		}
	}
}

func TestAnUnreadableSheetIsRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      `no column "tenant"`,
		"customer,wave\nacme,a\n":               `no column "tenant"`,
		"tenant,wave\nacme,caf\xe9\n":           "not UTF-8",
		"Title\ntenant,wave\na,b\nacme,\"cut\n": "a.csv:4: error[input]: not valid CSV",
	} {
		if _, findings := readSheet("a.csv", []byte(text), isWave); !strings.Contains(findings.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, findings, want)
		}
	}
}
