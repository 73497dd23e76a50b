package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
)

// completeRequest is the first argument of a call from a completion script.
const completeRequest = "__complete"

// completionPatience is how long a shell may be kept waiting for a fleet.
const completionPatience = 3 * time.Second

// offerKind is the first line of the answer to a script.
type offerKind string

const (
	offerWords   offerKind = "words"
	offerStems   offerKind = "stems" // words that no space should follow
	offerFiles   offerKind = "files"
	offerFolders offerKind = "folders"
)

// offer is what may stand at the cursor. A tab may part a word from a description.
type offer struct {
	kind  offerKind
	words []string
}

func wordsOffer(words []string) offer { return offer{offerWords, words} }

// plainWord is one that every shell can insert as it is. Names come from the
// fleet's files, so anything else is left out.
var plainWord = regexp.MustCompile(`^[-\w][-\w.+/:=]*$`)

// complete answers a script. It never fails: a prompt is no place for an error.
func complete(ctx context.Context, app *cli.App, text string, out io.Writer) {
	ctx, stop := context.WithTimeout(ctx, completionPatience)
	defer stop()
	line, understood := readLine(app, text)
	found := wordsOffer(nil)
	if understood {
		found = line.offer(app, fleetNames{ctx, line.dir})
	}
	answer := []string{string(found.kind)}
	for _, entry := range found.words {
		if word, _, _ := strings.Cut(entry, "\t"); strings.HasPrefix(word, line.current) && plainWord.MatchString(word[strings.LastIndex(line.current, ",")+1:]) {
			answer = append(answer, line.lead+entry)
		}
	}
	_, _ = fmt.Fprintln(out, strings.Join(answer, "\n"))
}

func (l *typedLine) offer(app *cli.App, names fleetNames) offer {
	var words []string
	switch {
	case l.pending != nil:
		return l.flagValues(names)
	case l.isFlag(l.current):
		for _, flag := range l.flags {
			words = append(words, flag.name+"\t"+flag.usage)
		}
		words = append(words, "--help\tshow the flags and examples")
	case l.command == nil:
		for _, command := range app.VisibleCommands() {
			words = append(words, command.Name+"\t"+command.Usage)
		}
	default:
		return l.argumentValues(names)
	}
	return wordsOffer(words)
}

// choiceList ends the usage of a flag that takes one of a few words: ": a, b or c".
var choiceList = regexp.MustCompile(`: ([-\w]+(?:(?:, | or )[-\w]+)+)$`)

func (f flagHelp) choices() []string {
	list := choiceList.FindStringSubmatch(f.usage)
	if list == nil {
		return nil
	}
	return strings.Split(strings.Replace(list[1], " or ", ", ", 1), ", ")
}

func (l *typedLine) flagValues(names fleetNames) offer {
	switch l.pending.name {
	case "--tenant":
		return names.tenants()
	case "--select":
		return names.conditions(l.current)
	case "--columns":
		return names.columns(l.current)
	case "--unset":
		return names.layerPaths("")
	case "--rename":
		return names.layerPaths("=")
	case "--wave":
		return names.waves()
	case "--release", "--from":
		return names.releases()
	case "--values":
		return offer{kind: offerFiles}
	}
	if choices := l.pending.choices(); choices != nil {
		return wordsOffer(choices)
	}
	return pathsFor(l.pending.placeholder)
}

func (l *typedLine) argumentValues(names fleetNames) offer {
	if l.command.Name == "set" {
		return names.layerPaths("=")
	}
	placeholders, at := strings.Fields(l.command.ArgsUsage), len(l.arguments)
	if slices.Contains(l.given, "--all") { // in the place of TENANT
		at++
	}
	if at >= len(placeholders) {
		return wordsOffer(nil)
	}
	switch placeholder := strings.Trim(placeholders[at], "[]"); {
	case placeholder == "TENANT":
		return names.tenants()
	case placeholder == "WAVE":
		return names.waves()
	case placeholder == "SHELL":
		return wordsOffer(shells)
	case placeholder == "RELEASE":
		return names.releases()
	case l.command.Name == "explain":
		return names.settings(l.current)
	default:
		return pathsFor(placeholder)
	}
}

func pathsFor(placeholder string) offer {
	switch placeholder {
	case "DIR":
		return offer{kind: offerFolders}
	case "PATH", "FILE", "CHART":
		return offer{kind: offerFiles}
	}
	return wordsOffer(nil)
}
