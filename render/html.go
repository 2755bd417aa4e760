package render

import (
	"io"

	"github.com/assay-eval/assay"
	"github.com/assay-eval/assay/internal/page"
)

// HTML writes one page that needs no other file and no network. To stay under
// 2 MB it leaves out the best slices and thins long series, and says so.
func HTML(w io.Writer, r *assay.Report) error { return page.Write(w, r) }
