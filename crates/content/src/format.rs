//! The formats that are read, told by a file's name.

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    JsonLines,
    Markdown,
    Mdx,
    Html,
    Text,
    Delimited,
    Workbook,
    Pdf,
    Word,
    /// No article, but what a site generator says of a folder.
    Settings,
    /// No article, but ways to ask for the others.
    Phrasings,
}

/// At the top of the data folder.
pub const PHRASINGS_FILE: &str = "phrasings.toml";

impl Format {
    pub const ENDINGS: &str = "json, jsonl, md, mdx, html, txt, csv, tsv, xlsx, pdf or docx";

    /// These are read only where `data.documents` asks for them.
    pub fn is_document(self) -> bool {
        matches!(self, Self::Pdf | Self::Word)
    }

    pub fn of(name: &str) -> Option<Self> {
        const SETTINGS: [&str; 4] = [".meta", "_category_", "_config", "mkdocs"];
        let (stem, ending) = name.rsplit('/').next()?.rsplit_once('.')?;
        Some(match ending.to_ascii_lowercase().as_str() {
            "yml" | "yaml" if SETTINGS.contains(&stem) => Self::Settings,
            "toml" if name == PHRASINGS_FILE => Self::Phrasings,
            "json" if stem == "_category_" => Self::Settings,
            "mintignore" | "eleventyignore" if stem.is_empty() => Self::Settings,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "md" | "markdown" => Self::Markdown,
            "mdx" => Self::Mdx,
            "html" | "htm" => Self::Html,
            "txt" => Self::Text,
            "csv" | "tsv" => Self::Delimited,
            "pdf" => Self::Pdf,
            "docx" => Self::Word,
            "xlsx" => Self::Workbook,
            _ => return None,
        })
    }
}
