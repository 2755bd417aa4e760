package main

import (
	"bytes"
	"os"
	"testing"
)

func TestExamplesAreCurrent(t *testing.T) {
	for name := range files {
		saved, err := os.ReadFile("../" + name)
		if err != nil || !bytes.Equal(saved, content(name)) {
			t.Errorf("%s is not what the generator writes (%v); run: go -C examples run ./generate", name, err)
		}
	}
}
