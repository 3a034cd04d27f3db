//! The address of a file that another file names.

/// Where the relative `name` leads from the file at `address`. `None` if it leads off the same
/// host or, on this machine, out of the first folder of the path.
pub(crate) fn beside(address: &str, name: &str) -> Option<String> {
    let address = address.split(['?', '#']).next()?;
    let start = address.find("://").map_or(1, |scheme| scheme + 3);
    let root = start + address.get(start..)?.find('/')?;
    let (root, path) = address.split_at(root);

    let first = name.split('/').next()?;
    if first.is_empty() || first.contains(':') {
        return None;
    }
    let mut segments: Vec<_> = path.split('/').skip(1).collect();
    segments.pop();
    for segment in name.split('/') {
        match segment {
            "." => {}
            ".." => _ = segments.pop()?,
            _ => segments.push(segment),
        }
    }
    Some(format!("{root}/{}", segments.join("/")))
}

#[cfg(test)]
mod tests {
    use super::beside;

    #[test]
    fn a_name_leads_from_the_folder_of_its_document_and_never_off_its_root() {
        let web = "https://example.com/kit/chair.gltf?v=a/b";
        for (address, name, expected) in [
            (web, "./maps/oak%20.png", Some("https://example.com/kit/maps/oak%20.png")),
            (web, "../shared.bin", Some("https://example.com/shared.bin")),
            (web, "../../elsewhere.test/a.bin", None),
            (web, "//elsewhere.test/a.bin", None),
            (web, "/workspace/a.bin", None),
            (web, "figment:a", None),
            ("/workspace/kit/chair.gltf", "../a.bin", Some("/workspace/a.bin")),
            ("/workspace/chair.gltf", "../api/a.bin", None),
        ] {
            assert_eq!(beside(address, name).as_deref(), expected, "{name}");
        }
    }
}
