// What preflab/failures/ hands to the page.
export interface Violation {
  rule: string;
  message: string;
  line: number | null;
  column: number | null;
}

export interface Attempt {
  fate: "kept" | "changed" | "refused";
  detail: string;
  wrong: boolean;
}

export interface Checked {
  violations: Violation[];
  count: number;
  careless: Attempt[];
}

interface Common {
  id: string;
  topic: string;
  title: string;
  why_html: string;
  exercise: string;
}

export type CaseSlide = Common & { kind: "case"; record_html: string; text: string; checked: Checked };
export type DemonstrationSlide = Common & { kind: "demonstration"; setting_html: string; question: string };
export type Slide = CaseSlide | DemonstrationSlide;

export interface Deck {
  slides: Slide[];
  sequences: { id: string; title: string; cases: string[] }[];
  validators: { title: string; code_html: string }[];
  valid_record: string;
  fault_kinds: Record<string, string[]>;
  most_rows: number;
}

export interface QuarantinedRow {
  dataset: string;
  place: string;
  text: string;
  cut: boolean;
  problems: { rule: string; message: string }[];
  is_record: boolean;
}

export interface Lab {
  base: string;
  deck: Deck;
}

/** A slide on the screen, and what the keys do to it. */
export interface Shown {
  element: HTMLElement;
  revealed(): boolean;
  reveal(shown: boolean): void;
  slide?(steps: number): void;
}
