package storage

import (
	"strings"
	"testing"
)

func TestDirUndoesJoin(t *testing.T) {
	for _, tc := range [][3]string{
		{"s3://b", "k", "s3://b/k"},
		{"s3://b/a", "..", "s3://b/a/.."},
		{"s3://b/a", "/k", "s3://b/a//k"},
	} {
		if got := Join(tc[0], tc[1]); got != tc[2] || Dir(got) != tc[0] {
			t.Errorf("%q: joined %q, in %q", tc, got, Dir(got))
		}
	}
	if got := Dir("s3://b"); got != "s3://b" {
		t.Errorf("a bucket lies in %q", got)
	}
}

func TestPathsThatHoldNoKeysAreShownWhole(t *testing.T) {
	for _, path := range []string{"s3://b/ts=09:30/a@b.csv", "s3://b/day=0?/region=eu/*", "s3://b/d?y=1/f", `C:\data\a@b`, "C:/a@b", "a:b@c.csv"} {
		if Shown(path) != path || Check(path) != nil {
			t.Errorf("%s is shown as %s: %v", path, Shown(path), Check(path))
		}
	}
}

func TestAProgramWithNoClientIsToldOfThePackage(t *testing.T) {
	_, err := ReadFile(t.Context(), "s3://b/k")
	if err == nil || !strings.Contains(err.Error(), "source/s3") {
		t.Errorf("got %v", err)
	}
}
