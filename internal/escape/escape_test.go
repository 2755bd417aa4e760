package escape

import "testing"

func TestEscapes(t *testing.T) {
	for _, tc := range []struct {
		escape   func(string) string
		in, want string
	}{
		{Terminal, "a\x1b[2J\u009b\u202e\n猫", `a\x1b[2J\u009b\u202e\n猫`},
		{CSV, "=1+1", "'=1+1"}, {CSV, " @x", "' @x"}, {CSV, "+1", "'+1"}, {CSV, "-1+A1", "'-1+A1"}, {CSV, "-1.5", "-1.5"}, {CSV, "", ""},
		{CSV, "'=1+1", "''=1+1"}, {CSV, "\t=1", `'"\t=1"`}, {CSV, `\t=1`, `\t=1`}, {CSV, `"\t=1"`, `"\t=1"`}, {CSV, "a\xff", `'"a\xff"`},
		{Markdown, "actual_ctr _a_ [x](http://y) www.z", `actual_ctr \_a\_ \[x\](http:\//y) www\.z`}, {Markdown, "a\n|`", "a\\\\n\\|\\`"},
		{Shell, "a/b-1.csv", "a/b-1.csv"}, {Shell, "", "''"}, {Shell, "a > 1", "'a > 1'"}, {Shell, "a == 'b'", `"a == 'b'"`},
		{Shell, "'$(x)'", `''\''$(x)'\'''`},
	} {
		if got := tc.escape(tc.in); got != tc.want {
			t.Errorf("%q becomes %q, want %q", tc.in, got, tc.want)
		}
	}
}
