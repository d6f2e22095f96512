// What the course's widgets share.
export { default as courseStyle } from "./course.css";

/** `Listing` in course/syllabus.py. */
export interface Listing {
  name: string;
  title: string;
  summary: string;
  version: number;
  group: string;
  /** Each check's rule, by the check's name. */
  rules: Record<string, string>;
  checks_sha256: string;
}

export const lessonUrl = (base: string, exercise: string) => `${base}/practice?exercise=${encodeURIComponent(exercise)}`;
