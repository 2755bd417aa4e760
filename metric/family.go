package metric

// The families of the built-in metrics, by what a model is for.
const (
	ofOrder         = "Scores of two classes"
	ofProbabilities = "Probabilities and clicks"
	ofClasses       = "Predicted classes"
	ofLabelSets     = "Several labels a row"
	ofAmounts       = "Regression"
	ofCounts        = "Counts and skewed amounts"
	ofSurvival      = "Survival"
	ofLists         = "Ranked lists and groups"
	ofScores        = "Scores alone"
)

// Families lists the values of Def.Family among the built-in metrics, in the order of the reference page.
func Families() []string {
	return []string{ofOrder, ofProbabilities, ofClasses, ofLabelSets, ofAmounts, ofCounts, ofSurvival, ofLists, ofScores}
}
