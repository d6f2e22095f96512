import { python } from "@codemirror/lang-python";
import { EditorView } from "@codemirror/view";

/** The bench is narrower than many lines, and a beginner misses what has scrolled out of sight. */
export const pythonEditing = [python(), EditorView.lineWrapping];
