// Checks an entry's receipt, and that its tree continues an older one, with no code of Roundbook's.
//
//	check_receipt VKEY ENTRY RECEIPT OLD_CHECKPOINT [CONSISTENCY_HASH...]
package main

import (
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func open(checkpoint string, key note.Verifier) (int64, tlog.Hash) {
	lines := strings.Split(must(note.Open([]byte(checkpoint), note.VerifierList(key))).Text, "\n")
	return must(strconv.ParseInt(lines[1], 10, 64)), must(tlog.ParseHash(lines[2]))
}

func hashes(lines []string) (parsed []tlog.Hash) {
	for _, line := range lines {
		parsed = append(parsed, must(tlog.ParseHash(line)))
	}
	return parsed
}

func main() {
	key := must(note.NewVerifier(os.Args[1]))
	proof, checkpoint, _ := strings.Cut(os.Args[3], "\n\n")
	lines := strings.Split(proof, "\n")
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[1], "index "), 10, 64))
	size, root := open(checkpoint, key)
	oldSize, oldRoot := open(os.Args[4], key)

	leaf := tlog.RecordHash([]byte(os.Args[2]))
	must(0, tlog.CheckRecord(hashes(lines[2:]), size, root, index, leaf))
	must(0, tlog.CheckTree(hashes(os.Args[5:]), size, root, oldSize, oldRoot))
}
